"""The extractors for languages that declare their types. `walker` has what they share."""
