"""Words for people: marked where they are written, and chosen and translated where they are shown."""
