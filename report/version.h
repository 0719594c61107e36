/* graphbloat's version, which the command prints and each capture records. */
#ifndef REPORT_VERSION_H
#define REPORT_VERSION_H

#define GRAPHBLOAT_VERSION "0.1.0"

#endif
