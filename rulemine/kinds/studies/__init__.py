"""Kind `scores`: studies, screens, tools or voters that score the same objects."""
