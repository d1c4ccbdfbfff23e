"""What is asked: studies, question kinds, stimuli, presets and the files they come from."""
