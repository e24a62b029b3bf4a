"""Signing in through OpenID Connect. Nothing loads it unless a provider is set up."""
