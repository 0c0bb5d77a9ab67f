import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('elicit', '0018_files'),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name='trouble',
            name='trouble_once',
        ),
        migrations.AddField(
            model_name='agent',
            name='announces_new',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name='agent',
            name='announces_stranded',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name='trouble',
            name='agent',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='troubles', to='elicit.agent'),
        ),
        migrations.AddField(
            model_name='trouble',
            name='is_off',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='trouble',
            name='paused_until',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='trouble',
            name='url',
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name='delivery',
            name='kind',
            field=models.CharField(choices=[('notice', 'Notice'), ('update', 'Update'), ('note', 'Note'), ('result', 'Result'), ('news', 'News'), ('invitation', 'Invitation')], max_length=20),
        ),
        migrations.AlterField(
            model_name='trouble',
            name='part',
            field=models.CharField(choices=[('sending', 'Sending'), ('answers', 'Answers'), ('contact', 'Contact'), ('endpoint', 'Endpoint')], max_length=20),
        ),
        migrations.AddConstraint(
            model_name='trouble',
            constraint=models.UniqueConstraint(condition=models.Q(('agent', None), ('contact', None)), fields=('channel', 'part'), name='trouble_once'),
        ),
    ]
