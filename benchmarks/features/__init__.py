"""Times every page, command and Python call at its usual size and at ten times that."""
