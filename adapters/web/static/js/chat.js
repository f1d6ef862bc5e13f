import { setUpComposer } from "./composer.js";
import { setUpRefreshing } from "./refreshing.js";
import { setUpRemembering } from "./remembering.js";
import { setUpScheduled } from "./scheduled.js";
import { setUpStreaming } from "./streaming.js";
import { setUpSuggestions } from "./suggestions.js";

const composer = document.getElementById("composer");
setUpComposer(composer);
setUpSuggestions(composer);
setUpStreaming(composer);
setUpScheduled(document.getElementById("transcript"));
setUpRefreshing(document.getElementById("transcript"));
setUpRemembering(document.getElementById("remember"));
