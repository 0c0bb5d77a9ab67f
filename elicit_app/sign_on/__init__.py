"""Single sign-on by OpenID Connect. Nothing imports this package unless a provider is set up."""
