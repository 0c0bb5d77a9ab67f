import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('elicit', '0016_identities'),
    ]

    operations = [
        migrations.CreateModel(
            name='Trouble',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('channel', models.CharField(max_length=20)),
                ('part', models.CharField(choices=[('sending', 'Sending'), ('answers', 'Answers'), ('contact', 'Contact')], max_length=20)),
                ('reason', models.TextField()),
                ('advice', models.TextField()),
                ('since', models.DateTimeField(default=django.utils.timezone.now)),
                ('contact', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='trouble', to='elicit.contact')),
            ],
            options={
                'default_permissions': (),
                'constraints': [models.UniqueConstraint(condition=models.Q(('contact', None)), fields=('channel', 'part'), name='trouble_once')],
            },
        ),
    ]
