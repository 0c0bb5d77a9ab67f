from elicit_app.integrations.messengers import views
from elicit_app.integrations.slack.channel import CHANNEL

urlpatterns = views.routes(CHANNEL)
