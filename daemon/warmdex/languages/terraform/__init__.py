"""Terraform and OpenTofu."""

from warmdex.languages.language import Language

LANGUAGES = [Language(name="terraform", aliases=("hcl",), suffixes=(".tf", ".tofu", ".tfvars", ".hcl", ".nomad"))]
