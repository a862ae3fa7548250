version = 'MMult8_2000';
MY_MMult = [
2000 4.439928e+01 5.861978e-14
];
