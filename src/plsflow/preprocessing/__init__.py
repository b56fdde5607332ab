"""Recipe steps. `steps` has their contracts, `recipes` the table of names, `chain` runs them."""
