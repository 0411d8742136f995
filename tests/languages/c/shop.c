#include <stdio.h>

#define TAX_RATE 20  // <- def macro TAX_RATE
#define MAX(a, b) \  // <- def macro MAX +1
    ((a) > (b) ? (a) : (b))

struct order;
int refund(struct order *order);
char *describe(void);
extern int elsewhere;

static const int limit = 10;  // <- def constant limit
int low, *high;  // <- def variable low; def variable high
void (*on_change)(int);  // <- def variable on_change

/* Holds lines. */
struct cart {  // <- def struct cart +3
    int count;  // <- def field cart.count
    void (*free)(void *);  // <- def field cart.free
};

typedef struct {  // <- def struct money +2
    long cents;  // <- def field money.cents
} money;

typedef struct line {  // <- def struct line +2; def type line_t +2
    char sku[8];  // <- def field line.sku
} line_t;

typedef enum status { OPEN, PAID } status;  // <- def enum status; def field status.OPEN; def field status.PAID
typedef int (*visitor)(void *);  // <- def type visitor
enum { RETRIES = 3 };  // <- def constant RETRIES

int drain(int level)  // <- def function drain +9
{
#ifdef DEEP
    if (level > 9) {
#else
    if (level > 2) {
#endif
        level = 0;
    }
}

static char **  // <- def function checkout +5
checkout(struct cart *cart)
{
    int total = 0;
    return NULL;
}
