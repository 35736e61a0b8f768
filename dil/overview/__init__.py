"""Operations that span notes and tasks."""
