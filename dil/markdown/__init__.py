"""Text without loss: frontmatter, sections, tables, links and slugs. Nothing here does I/O."""
