"""Does the evidence that Lightpanda records point to every page that Chromium reads differently?"""
