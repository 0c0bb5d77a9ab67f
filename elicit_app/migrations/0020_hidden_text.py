from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('elicit', '0019_endpoints'),
    ]

    operations = [
        migrations.AddField(
            model_name='profile',
            name='hides_text',
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
