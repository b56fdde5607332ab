# ERK activity at three times, under two growth factors, predicts c-Fos and c-Jun.
# By hand, one component gives b = 1 and the coefficients (-1/4, 0, 1/4) for both responses.
# Two samples cannot be cross-validated, and the report says so.

datasets:
  erk:
    file: erk.csv
    id: growth factor
    responses: [c-Fos, c-Jun]

recipes:
  centred: []
methods: [pls_canonical]
components: 1
