"""The least that reading a deck can cost: a process that takes its text with python-pptx."""

import sys

import pptx

for slide in pptx.Presentation(sys.argv[1]).slides:
    print(*(shape.text_frame.text for shape in slide.shapes if shape.has_text_frame))
