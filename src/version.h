#ifndef SRC_VERSION_H
#define SRC_VERSION_H

#define GRAPHBLOAT_VERSION "0.1.0"

#endif
