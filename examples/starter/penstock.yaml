name: starter

# schedules:
#   nightly:
#     cron: "30 2 * * *"
#     timezone: UTC
