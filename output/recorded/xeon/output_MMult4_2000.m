version = 'MMult4_2000';
MY_MMult = [
2000 6.999580e+00 3.481659e-13
];
