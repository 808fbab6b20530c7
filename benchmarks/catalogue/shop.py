"""A django-oscar shop with generated products, and a script that prints what it holds."""

from benchmarks.apps.app import App

PRODUCTS = 70

_SETTINGS = """
from pathlib import Path

import oscar
from oscar.defaults import *

HERE = Path(__file__).parent
SECRET_KEY = "only for loopback"
DEBUG = True
SITE_ID = 1
ROOT_URLCONF = "urls"
INSTALLED_APPS = [*oscar.INSTALLED_APPS, "sorl.thumbnail"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HERE / "shop.sqlite"}}
DATABASES["default"]["OPTIONS"] = {"timeout": 60}
HAYSTACK_CONNECTIONS = {
    "default": {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": "index"}
}
MEDIA_ROOT, MEDIA_URL, STATIC_URL = HERE / "media", "/media/", "/static/"
MIDDLEWARE = [
    "urls.log_requests",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "oscar.apps.basket.middleware.BasketMiddleware",
]
PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
    "oscar.apps.search.context_processors.search_form",
    "oscar.core.context_processors.metadata",
]
TEMPLATES = [{
    "BACKEND": "django.template.backends.django.DjangoTemplates",
    "DIRS": [HERE / "templates"],
    "APP_DIRS": True,
    "OPTIONS": {"context_processors": PROCESSORS},
}]
"""
_URLS = """
from django.apps import apps
from django.conf import settings
from django.conf.urls.static import static
from django.urls import include, path

urlpatterns = [
    path("i18n/", include("django.conf.urls.i18n")),
    path("", include(apps.get_app_config("oscar").urls[0])),
    *static(settings.MEDIA_URL, document_root=settings.MEDIA_ROOT),
]


def log_requests(respond):
    def logged(request):
        with open("requests.log", "a") as log:
            print(request.method, request.get_full_path(), file=log)
        return respond(request)

    return logged
"""
# Oscar would ask a CDN for jQuery, and a browser must stay on loopback.
_BASE = """{% extends "oscar/base.html" %}{% block cdn_scripts %}
<script src="/static/oscar/js/jquery/jquery.min.js"></script>{% endblock %}"""
_STOCK = f"""
import io
import random
from decimal import Decimal

from django.core.files.base import ContentFile
from oscar.test.factories import create_product
from PIL import Image
from sorl.thumbnail import get_thumbnail

chance = random.Random(1)
for n in range({PRODUCTS}):
    product = create_product(
        upc=f"L-{{n:03}}",
        title=f"Lampe n° {{n}}, with a long brass arm & a “green” shade",
        description=f"It gives {{chance.randrange(200, 2000)}} lumens.",
        price=Decimal(chance.randrange(500, 250_000)) / 100,
        num_in_stock=chance.randrange(1, 40),
    )
    for order in range(1 + n % 3):
        photo = io.BytesIO()
        Image.frombytes("RGB", (160, 120), chance.randbytes(57_600)).save(photo, "JPEG")
        image = product.images.create(
            original=ContentFile(photo.getvalue(), f"{{n}}-{{order}}.jpg"), display_order=order
        )
        get_thumbnail(image.original, "440x400", upscale=False)
"""
_INVENTORY = """
import hashlib
import json

from oscar.apps.catalogue.models import Product
from sorl.thumbnail import get_thumbnail

for product in Product.objects.all():
    stock = product.stockrecords.get()
    shown = [get_thumbnail(one.original, "440x400", upscale=False) for one in product.images.all()]
    print(json.dumps({
        "code": product.upc,
        "name": product.title,
        "list_price": float(stock.price),
        "stock": stock.num_in_stock,
        "description": product.description,
        "photos": [hashlib.sha256(photo.read()).hexdigest() for photo in shown],
    }))
"""

MANAGE = "venv/bin/python -m django {} --settings settings"
INVENTORY = MANAGE.format("""shell -v 0 -c 'import inventory'""")

SHOP = App(
    name="oscar",
    pypi="django-oscar==4.2.1 django==5.2.20 sorl-thumbnail==12.11.0 whoosh==2.7.4",
    files={
        "settings.py": _SETTINGS,
        "urls.py": _URLS,
        "stock.py": _STOCK,
        "inventory.py": _INVENTORY,
        "templates/oscar/base.html": _BASE,
    },
    build=" && ".join(map(MANAGE.format, ["migrate", "shell -c 'import stock'", "update_index"])),
    server=MANAGE.format("runserver --noreload 127.0.0.1:{port}"),
    text=(),
)
