"""One module for each rule of the workflow. The rules and `calibrate` call the same ones."""
