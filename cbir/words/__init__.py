"""Any word: SigLIP 2's vectors of photos and texts, which cbir calls meanings, and words as patterns."""
