"""Language models, OCR and the pictures that both read."""
