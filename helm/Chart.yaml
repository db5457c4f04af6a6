apiVersion: v2
name: penstock
description: A pipeline server that schedules, loads and models data with SQL
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
