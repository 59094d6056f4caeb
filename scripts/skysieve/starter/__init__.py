"""`skysieve init`: look at a catalogue, and write the config that an expert would."""
