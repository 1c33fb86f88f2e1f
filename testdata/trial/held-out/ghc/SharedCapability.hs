-- Planted: an unsafe call keeps four threads from the capability that they are tied to. No collection waits.
import Foreign.C
import Work

foreign import ccall unsafe "usleep" resize :: CUInt -> IO CInt

main :: IO ()
main = do
  sleep 800
  sessions <- forM [1 .. 4 :: Int] $ \n -> start (forkOn 1) $ do
    label ("session:" ++ show n)
    replicateM_ 200 (timed (crunch 5 >> yield))
  thumbnails <- start (forkOn 1) $ do
    label "thumbnailer"
    replicateM_ 3 (sleep 80 >> resize 450000)
  sequence_ (thumbnails : sessions)
