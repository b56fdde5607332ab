# Near-infrared spectra of 215 samples of meat, and their contents by wet chemistry.
# Only `file` and `responses` are required. Paths are relative to this file.

output: ../results

datasets:
  meat: # The name of the dataset's folder among the results.
    file: ../examples/tecator/tecator.csv
    responses: [moisture, fat, protein] # [] asks for PCA alone.
    test: {column: set, value: test} # These rows take no part in fitting or choosing.
    # response_file: lab.xlsx            # Responses in another file, joined by sample id.
    # id: sample
    # predictors: {from: 850, to: 1048}  # Or a list of columns; `ignore` lists those to leave out.
    # group: batch                       # Rows of one group stay in one fold.
    # predict: [new.csv]                 # New samples, for the chosen models to predict.
    report:
      units: {moisture: "%", fat: "%", protein: "%"}
      axis_label: Wavelength (nm)
      signal_label: Absorbance

# The keys below apply to every dataset, and may be repeated inside one to override them there.

# recipes:                               # Default: `auto`, a grid that suits the data.
#   plain: []
#   derivative:                          # Lists span a grid.
#     - savgol: {window: [11, 21], order: 2, derivative: [1, 2]}
#     - snv
# methods: [mlr, pcr, pls]
# average: false                         # Only the single model, which is quicker.
# max_components: 20                     # `components: 8` fixes the count instead.
# validation: {scheme: kfold, folds: 10, permutations: 99}
# seed: 0
