"""What can be asked of a catalogue. Each task owns its predictions, metrics, decisions, columns and answer."""
