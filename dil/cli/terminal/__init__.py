"""Colour, tables and links for a person at a terminal. A piped run never imports this package.

Vault text reaches `rich` only as `Text` made by `Painter`, so it is never read as markup, and its
control characters are spelled out.
"""
