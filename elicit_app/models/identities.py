from django.conf import settings
from django.db import models
from django.utils import timezone

# OpenID Connect allows no longer one.
LONGEST_SUBJECT = 255


class Identity(models.Model):
    """Who a person is at a sign-on provider. Only the issuer and the subject say so."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="identity")
    issuer = models.CharField(max_length=255)
    subject = models.CharField(max_length=LONGEST_SUBJECT)
    # The address or name that the provider last gave. It is shown, and never matched.
    label = models.CharField(max_length=255, blank=True)
    linked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="identity_has_one_owner")]

    def __str__(self) -> str:
        return self.label or self.subject
