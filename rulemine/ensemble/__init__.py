"""Selection, weights, the combined ranking and the label-free estimates."""
