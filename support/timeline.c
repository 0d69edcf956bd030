#include <weft/support/timeline.h>

#include <inttypes.h>
#include <math.h>

// The bytes of the well-formed UTF-8 sequence at `text`, or 0.
static int sequence_length(const unsigned char *text) {
  if (text[0] < 0x80) return 1;
  if (text[0] < 0xc2 || text[0] > 0xf4) return 0;
  int length = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
  unsigned low = text[0] == 0xe0 ? 0xa0 : text[0] == 0xf0 ? 0x90 : 0x80;
  unsigned high = text[0] == 0xed ? 0x9f : text[0] == 0xf4 ? 0x8f : 0xbf;
  for (int i = 1; i < length; i++, low = 0x80, high = 0xbf)
    if (text[i] < low || text[i] > high) return 0;
  return length;
}

static void write_string(FILE *stream, const char *text) {
  fputc('"', stream);
  for (const unsigned char *at = (const unsigned char *)text; *at;) {
    int length = sequence_length(at);
    if (!length || *at < ' ' || *at == '"' || *at == '\\')
      fprintf(stream, "\\u%04x", *at++);
    else
      while (length--) fputc(*at++, stream);
  }
  fputc('"', stream);
}

// In whole nanoseconds, since printf would spell the decimal point as the locale does.
static void write_time(FILE *stream, const char *key, double microseconds) {
  fprintf(stream, ", \"%s\": %llde-3", key, llround(microseconds * 1e3));
}

static void begin_event(WeftTimeline *timeline, char phase, int track, const char *name) {
  fputs(timeline->has_events ? ",\n" : "{\"traceEvents\": [\n", timeline->stream);
  timeline->has_events = true;
  fprintf(timeline->stream, "{\"ph\": \"%c\", \"pid\": %d, \"tid\": %d, \"name\": ", phase,
          timeline->process, track);
  write_string(timeline->stream, name);
}

static void write_name(WeftTimeline *timeline, int track, const char *what, const char *name) {
  begin_event(timeline, 'M', track, what);
  fputs(", \"args\": {\"name\": ", timeline->stream);
  write_string(timeline->stream, name);
  fputs("}}", timeline->stream);
}

void weft_timeline_name_process(WeftTimeline *timeline, const char *name) {
  write_name(timeline, 0, "process_name", name);
}

void weft_timeline_name_track(WeftTimeline *timeline, int track, const char *name) {
  write_name(timeline, track, "thread_name", name);
}

void weft_timeline_span(WeftTimeline *timeline, int track, const char *name, double begin,
                        double end) {
  begin_event(timeline, 'X', track, name);
  write_time(timeline->stream, "ts", begin);
  write_time(timeline->stream, "dur", end - begin);
  fputc('}', timeline->stream);
}

void weft_timeline_counter(WeftTimeline *timeline, const char *name, double time, int64_t value) {
  begin_event(timeline, 'C', 0, name);
  write_time(timeline->stream, "ts", time);
  fprintf(timeline->stream, ", \"args\": {\"value\": %" PRId64 "}}", value);
}

void weft_timeline_end(WeftTimeline *timeline) {
  fputs(timeline->has_events ? "\n]}\n" : "{\"traceEvents\": []}\n", timeline->stream);
}
