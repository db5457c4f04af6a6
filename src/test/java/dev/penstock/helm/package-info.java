/** Renders the chart with real Helm, and runs the jar as the rendered pods would. */
package dev.penstock.helm;
