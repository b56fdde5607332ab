"""The figures. Each is first described as a `Chart`, and then drawn by matplotlib."""
