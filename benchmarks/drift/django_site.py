"""Serves the Django admin or Wagtail, in whichever release is on the path: django_site.py APP DATA PORT DATABASE"""

import sys

import django
from django.conf import settings
from django.core.management import call_command
from records import PAGES, USERS

APP, DATA, PORT, DATABASE = sys.argv[1:]
CONTRIB = ["auth", "contenttypes", "sessions", "messages", "staticfiles"]
WAGTAIL = ["contrib.redirects", "sites", "users", "documents", "images", "search", "admin"]
urlpatterns = []


def always_logged_in(get_response):
    def middleware(request):
        from django.contrib.auth.models import User

        if not request.path.endswith("/login/"):
            request.user = User.objects.get(username="admin")
        return get_response(request)

    return middleware


def configure():
    own = [*(f"wagtail.{name}" for name in WAGTAIL), "wagtail", "taggit"] if APP == "wagtail" else []
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
    ]
    settings.configure(
        DEBUG=True,
        SECRET_KEY="benchmark",
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        USE_TZ=True,
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATABASE}},
        INSTALLED_APPS=[*(own or ["django.contrib.admin"]), *(f"django.contrib.{name}" for name in CONTRIB)],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            f"{__name__}.always_logged_in",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": processors},
            }
        ],
        WAGTAIL_SITE_NAME="Site",
        WAGTAILADMIN_BASE_URL=f"http://127.0.0.1:{PORT}",
        WAGTAIL_ENABLE_UPDATE_CHECK=False,
        WAGTAIL_GRAVATAR_PROVIDER_URL=None,
    )
    django.setup()


def fill_database():
    from django.contrib.auth.models import Group, User

    User.objects.get_or_create(username="admin", is_staff=True, is_superuser=True)
    for name in USERS[DATA]:
        User.objects.get_or_create(username=name, first_name=name.title(), email=f"{name}@example.com")
        Group.objects.get_or_create(name=f"Friends of {name}")
    if APP == "wagtail":
        from wagtail.models import Page

        home = Page.objects.get(depth=2)
        for title in PAGES[DATA]:
            if not Page.objects.filter(title=title).exists():
                home.add_child(instance=Page(title=title))


def main():
    configure()
    from django.contrib import admin
    from django.urls import include, path

    urlpatterns.append(path("admin/", include("wagtail.admin.urls") if APP == "wagtail" else admin.site.urls))
    call_command("migrate", verbosity=0)
    fill_database()
    call_command("runserver", f"127.0.0.1:{PORT}", use_reloader=False)


if __name__ == "__main__":
    main()
