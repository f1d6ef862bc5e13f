import { setUpComposer } from "./composer.js";
import { setUpRemembering } from "./remembering.js";
import { setUpStreaming } from "./streaming.js";
import { setUpSuggestions } from "./suggestions.js";

const composer = document.getElementById("composer");
setUpComposer(composer);
setUpSuggestions(composer);
setUpStreaming(composer);
setUpRemembering(document.getElementById("remember"));
