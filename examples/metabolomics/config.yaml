# Peak areas of 60 features in 40 urine samples. simulate.py made these numbers up.

datasets:
  urine:
    file: peaks.csv # A column for each sample, and a row for each feature.
    responses: [Class] # The row above the samples' names.

methods: [opls]
