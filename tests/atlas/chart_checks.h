// Checks charts by brute force, from their float points alone.
#pragma once

#include "atlas/charts.h"

typedef struct ChartQuality {
    double stretch;      // L2, over the whole surface
    double seam_length;  // both sides of each seam, and open edges
    double longest_span; // the greatest distance between two points of a chart
} ChartQuality;

// Fails the test unless every promise of kiln_charts_build holds.
ChartQuality check_charts(const ChartSource *source, const Charts *charts);
