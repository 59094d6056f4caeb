$schema: https://json-schema.org/draft/2020-12/schema
type: object
required: [studies]
additionalProperties: false
properties:
  studies:
    description: The studies by name. Each name is a folder under `results/`, a target and an MLflow experiment.
    type: object
    additionalProperties: {$ref: "#/$defs/study"}
  data_dirs:
    description: Folders searched, by checksum, before a download. astroML's data home and `downloads/` are always searched.
    type: array
    items: {type: string}
    default: [../shared/data]

$defs:
  names:
    type: array
    minItems: 1
    items: {type: [string, number]}
  counts:
    type: [array, integer]
    minItems: 1
    minimum: 1
    items: {type: integer, minimum: 1}
  units: {type: object, additionalProperties: {type: [string, number]}}
  fraction: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  sources:
    type: [string, object, array]
    minItems: 1
    if: {type: array}
    then: {items: {$ref: "#/$defs/source"}}
    else: {$ref: "#/$defs/source"}

  study:
    type: object
    required: [data, target, features]
    additionalProperties: false
    properties:
      data:
        description: A path, a glob, the name of an astroML loader, a source (below), or a list of these.
        $ref: "#/$defs/sources"
      target:
        description: The column of labels, or of values to fit.
        type: [string, number]
      features:
        description: Each is the column of that name if there is one, or else a difference of two columns, such as `g-r`. At most 1,000.
        $ref: "#/$defs/names"
        maxItems: 1000
      task:
        description: "`classification` or `regression`."
        enum: [classification, regression]
        default: classification
      positive:
        description: This label, or these, against the rest. Without it every label is a class; of two classes, 1, true or else the rarer is positive.
        type: [string, number, boolean, array, "null"]
        minItems: 1
        default: null
      n_features:
        description: The number-of-colours grid, each entry meaning the first n features. By default, all of them.
        $ref: "#/$defs/counts"
      where:
        description: A row filter, such as `r < 20 and class != 'QSO'`.
        type: [string, "null"]
        default: null
      columns:
        description: Column names, for a text file with no usable header.
        type: [array, "null"]
        items: {type: [string, number]}
        default: null
      units:
        description: "Units by column, where the files declare none or wrong ones, such as `{flux: mJy}`."
        $ref: "#/$defs/units"
        default: {}
      missing:
        description: More values that mean "not measured", as lists by column, or as one list for all but a class target.
        type: [array, object]
        items: {type: [string, number]}
        additionalProperties: {type: array, items: {type: [string, number]}}
        default: []
      placeholders:
        description: Recognise the surveys' usual placeholders, such as -9999, or 99 in a magnitude.
        type: boolean
        default: true
      relabel:
        description: Old label to new label, which merges classes. `null` drops the rows.
        type: object
        additionalProperties: {type: [string, number, boolean, "null"]}
        default: {}
      min_class_size:
        description: Drop the classes with fewer usable rows than this.
        type: integer
        minimum: 0
        default: 0
      max_per_class:
        description: Fit on a random sample of at most so many rows of each class. Every row is still scored, so rates and probabilities are those of the whole table.
        type: [integer, "null"]
        minimum: 1
        default: null
      group:
        description: A column, such as object or field, whose rows never straddle the split or a fold.
        type: [string, "null"]
        default: null
      split:
        description: How the test rows are drawn (below).
        $ref: "#/$defs/split"
        default: {}
      test_data:
        description: Test rows from other files instead of a split, in the same forms as `data`.
        $ref: "#/$defs/sources"
      cv_folds:
        description: Folds of cross-validation on the training rows, 2 to 100. With 0 no champion is chosen.
        type: integer
        minimum: 0
        maximum: 100
        default: 5
      cv_scheme:
        description: "`stratified` (shuffled), or `consecutive` blocks of rows, as scikit-learn's plain `KFold` makes."
        enum: [stratified, consecutive]
        default: stratified
      select_by:
        description: "`average_precision` (default), `roc_auc`, `f1` or `accuracy`; for regression `rms` (default), `mae`, `sigma_mad` or `outlier_fraction`."
        type: string
      models:
        description: Models by name or import path, each with its grid (below). By default, a short list that does well on most catalogues.
        type: [object, array]
        minProperties: 1
        minItems: 1
        items: {type: string}
        additionalProperties: {$ref: "#/$defs/model"}
      operating_point:
        description: Where the threshold goes, for two classes (below). By default, at the best F1.
        $ref: "#/$defs/operating_point"
        default: {}
      apply_to:
        description: Catalogues to score, by name (below).
        type: object
        additionalProperties: {$ref: "#/$defs/survey"}
        default: {}
      simulated:
        description: Label every output as simulated. Set for you when a source is `simulated`.
        type: boolean
        default: false
      credit:
        description: Whom the data comes from, for the report.
        type: string
        default: ""

  source:
    type: [string, object]
    additionalProperties: false
    dependentRequired: {url: [sha256], sha256: [url], start: [astroml], step: [astroml], seed: [simulated]}
    minProperties: 1
    properties:
      path: {description: A path or a glob., type: string}
      table: {description: "Its name or number (from 1), in a FITS file or VOTable of several unlike tables.", type: [string, integer]}
      url: {description: An http or https address., type: string, pattern: "^https?://"}
      sha256: {description: The checksum of the file at `url`., type: string, pattern: "^[0-9a-fA-F]{64}$"}
      astroml: {description: "An astroML loader, such as `fetch_sdss_specgals`.", type: string}
      start: {description: The first row taken from the loader's table., type: integer, minimum: 0}
      step: {description: Take every so-manyth row of the loader's table., type: integer, minimum: 1}
      simulated: {description: The number of rows of a simulated survey., type: integer, minimum: 1}
      seed: {description: The simulated survey's seed., type: integer, minimum: 0}

  split:
    type: object
    additionalProperties: false
    properties:
      test_fraction: {description: The share of the rows held out., $ref: "#/$defs/fraction", default: 0.25}
      seed: {description: Seeds the split and the folds., type: integer, minimum: 0, maximum: 4000000000, default: 0}
      stratify:
        description: Give each class its share. `false` is astroML's `split_samples`, row for row.
        type: boolean
        default: true
      test_first:
        description: "With `stratify: false`, scikit-learn's `train_test_split` instead, row for row."
        type: boolean
        default: false

  model:
    type: [object, "null"]
    properties:
      scale:
        description: "`none`, `standard`, `whiten`, `robust` or `augment`, fitted inside each fold. May be a list."
        if: {type: array}
        then: {items: {$ref: "#/$defs/scale"}}
        else: {$ref: "#/$defs/scale"}
      thin:
        description: Fit a classifier on all doubtful rows and a weighted sample of the obvious ones.
        type: [boolean, array]
        items: {type: boolean}
      model:
        description: The model's name or import path, when this entry has a name of your own.
        type: string
      n_features:
        description: Replaces the study's `n_features` for this model.
        $ref: "#/$defs/counts"
      jobs:
        description: Spread the grid over this many jobs. The results are the same.
        type: integer
        minimum: 1
      max_members:
        description: For `ensemble` only, the most models that it may blend (6 by default).
        type: integer
        minimum: 1
  scale: {enum: [none, standard, whiten, robust, augment]}

  operating_point:
    type: object
    maxProperties: 1
    additionalProperties: false
    properties:
      max_contamination:
        {description: The most complete sample that is at least this clean., type: number, minimum: 0, maximum: 1}
      min_completeness:
        {description: The cleanest sample that is at least this complete., type: number, minimum: 0, maximum: 1}

  survey:
    type: object
    required: [data]
    additionalProperties: false
    properties:
      data:
        description: A path, a glob, a source with `path`, or a list of these. Each file is a job, and the results are joined in order.
        $ref: "#/$defs/sources"
      keep: {description: Columns copied to the output., type: array, items: {type: [string, number]}, default: []}
      format: {description: "`parquet`, `fits` or `csv`.", enum: [parquet, fits, csv], default: parquet}
      positive_fraction:
        description: The share of positives expected in this catalogue. Corrects the probabilities, the threshold and the expected contamination.
        type: [number, "null"]
        exclusiveMinimum: 0
        exclusiveMaximum: 1
        default: null
      columns:
        description: Column names, for a text file with no usable header.
        type: [array, "null"]
        items: {type: [string, number]}
        default: null
      units:
        description: Units by column, where the files declare none or wrong ones.
        $ref: "#/$defs/units"
        default: {}
