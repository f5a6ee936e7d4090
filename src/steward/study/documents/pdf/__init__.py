"""PDFs, which hold placed letters and rules, and no paragraphs or tables."""
