from elicit_app.integrations.messengers import views
from elicit_app.integrations.telegram.channel import CHANNEL

urlpatterns = views.routes(CHANNEL)
