"""From a catalogue's raw columns to a model's inputs: expressions, and what counts as missing."""
