from django.contrib.admin.apps import AdminConfig


class ResearchAdmin(AdminConfig):
    default_site = "crowdwise.admin_site.ResearchSite"
