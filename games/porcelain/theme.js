// A kind is an outline in a 16x16 box, details painted inside it, and the colour of its sparks.
const LIGHT = "#ffffff70";
const SHADE = "#00000030";

export const THEME = {
  title: "Blue Porcelain",
  pieces: "pieces",
  praise: "Not a single chip.",
  shell: { face: "#16305C", edge: "#0D2044" },
  kinds: [
    { token: "vase", color: "#dce9f7", spark: "#F2F8FF",
      outline: "M4 0h8l-1.5 3.5C17 7 14.5 12 11.5 16h-7C1.5 12-1 7 5.5 3.5z",
      details: [["M0 7h16v1.5H0zM0 11h16v1H0zM0 0h16v1H0z", "#5d90e0"]] },
    { token: "bowl", color: "#7fd9ae", spark: "#BFF2DA",
      outline: "M0 3h16c0 5-2 8-5 9.5V15H5v-2.5C2 11 0 8 0 3z",
      details: [["M0 3h16v2H0z", LIGHT], ["M0 12h16v4H0z", SHADE]] },
    { token: "teapot", color: "#f2694f", spark: "#FFBBA8",
      outline: "M6.5 1h3v2q3 .5 3.5 2 3 0 3 3.5 0 3-3 3.5l-2 3H5l-2.5-4L0 4l3.5 2.5Q4 3.5 6.5 3z",
      details: [["M4 5h9v1H4z", LIGHT], ["M13.5 6h3v6h-3zM0 13h16v3H0z", SHADE]] },
    { token: "plate", color: "#5aa6ff", spark: "#B0D5FF",
      outline: "M0.5 8a7.5 7.5 0 1 0 15 0a7.5 7.5 0 1 0-15 0z",
      details: [["M2.5 8a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0z", LIGHT], ["M4.5 8a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0z", "#5aa6ff"]] },
    { token: "fan", color: "#f5c542", spark: "#FFE79E",
      outline: "M8 15.5L0 6.5C3-.5 13-.5 16 6.5z",
      details: [["M8 15L3 2l3-1zM8 15l5-13-3-1z", LIGHT], ["M0 12h16v4H0z", SHADE]] },
    { token: "blossom", color: "#f59ad6", spark: "#FFD0EE",
      outline: "M4.5 3.7a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0zM8.9 7a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0zM7.3 12.1a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0zM1.7 12.1a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0zM0.1 7a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0zM5 8.4a3 3 0 1 0 6 0a3 3 0 1 0-6 0z",
      details: [["M5.8 8.4a2.2 2.2 0 1 0 4.4 0a2.2 2.2 0 1 0-4.4 0z", "#ffffffa0"]] },
  ],
};
