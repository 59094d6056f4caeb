"""`skysieve.run`: a study from Python, through the same workflow."""
