"""Find a class of interest in unlabelled data and describe it by a short rule."""
