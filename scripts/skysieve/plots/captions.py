"""A caption for each kind of figure, in the order of the report. A file's name starts with its kind."""

CAPTIONS = {
    "roc": "ROC curves on the test rows, for each model's best candidate. The axis is logarithmic because a "
    "rare class needs small false positive rates.",
    "efficiency": "Completeness against efficiency (1 - contamination) on the test rows, for each model's "
    "best candidate.",
    "classes": "The champion's curves for each class against the rest, on the test rows.",
    "confusion": "The champion's decisions on the test rows, shaded by their share of the true class.",
    "reliability": "How often test objects really are of the class, against the champion's calibrated "
    "probability, with 95% intervals.",
    "selection": "The selection function: the champion's completeness and contamination on the test rows in "
    "bins of each feature, with 95% intervals.",
    "residuals": "The champion's fitted against true values on the test rows, with its bias and scatter in bins "
    "of the true value.",
    "importance": "What the champion's test score loses when one feature is shuffled. Correlated features can "
    "stand in for each other, or look more vital than they are.",
    "tree": "The first cuts of the best decision tree. A row that meets a cut's condition goes up.",
    "model": "A model's decision boundary and score over the first two features, or its fitted against true "
    "values, beside its test rates for each grid point.",
    "boundary": "A model's boundary with contours of its probability, over training (circles) and test (squares) rows.",
    "validation": "A model's score on the training rows and in cross-validation, along one parameter.",
}
