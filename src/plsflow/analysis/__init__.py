"""The workflow's stages, one module each: labelled datasets in, labelled datasets out."""
