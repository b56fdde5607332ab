# Five kinases at seven times, under 27 mixtures of three cues. simulate.py made these numbers up.

datasets:
  cues:
    file: signals.csv # One measurement in each row: condition, signal, time, value.
    derive: [peak, area] # More predictors, from each time course.
    response_file: responses.csv
    responses: [apoptosis]
    report:
      units: {apoptosis: "%"}

methods: [pls]
