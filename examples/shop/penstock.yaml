name: shop

variables:
  big_spender_from: "17000"

schedules:
  hourly:
    cron: "15 * * * *"
    timezone: Europe/Berlin
