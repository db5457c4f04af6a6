/** The modules that need nothing from a step: json, csv, xml, time, math, re, url and crypto. */
package dev.penstock.script.standard;
