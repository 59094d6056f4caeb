"""The champion as a predictor, its saved form, and the apply stage."""
